package dev.boundpermit.studiotests;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** For tests that drive the browser that {@code CHROMIUM} names. */
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@Tag("once")
@EnabledIfEnvironmentVariable(named = "CHROMIUM", matches = ".+")
@interface NeedsChromium {}
