package dev.boundpermit.verifier.internal.context;

/**
 * The result of step 8: a request that the permit's key signed, and the signature base, which is
 * the text that was signed.
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record SignedRequest(PresentedPermit presented, byte[] base) {}
