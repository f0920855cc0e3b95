package dev.boundpermit.server.studio;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.server.studio.signin.OpenIdSettings;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for the Studio.
 *
 * @param publicUrl where people reach it, or null if that is where it listens
 * @param key the key with which its decider signs, or null
 * @param trusted the public keys that receipts and evidence are checked against
 */
public record StudioSettings(
    @Nullable URI publicUrl,
    @Nullable Signer key,
    List<VerificationKey> trusted,
    @Nullable OpenIdSettings openId,
    Clock clock) {}
