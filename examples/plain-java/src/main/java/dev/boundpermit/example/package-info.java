/**
 * An example of a whole payments API that needs only the JDK's HTTP server and the verifier. It
 * hands each request to the verifier, and makes a transfer only if the verdict is verified.
 */
package dev.boundpermit.example;
