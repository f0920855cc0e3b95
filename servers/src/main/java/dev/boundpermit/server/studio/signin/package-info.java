/** Signs people in as principals, with their key or by OpenID Connect, and keeps their sessions. */
@NullMarked
package dev.boundpermit.server.studio.signin;

import org.jspecify.annotations.NullMarked;
