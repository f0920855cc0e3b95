package dev.boundpermit.system.mcp;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Skips tests unless MCP's own SDKs and servers are installed, as CONTRIBUTING.md describes. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("once")
@EnabledIfEnvironmentVariable(named = "MCP_MODULES", matches = ".+")
@interface NeedsMcp {}
