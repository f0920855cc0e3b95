/**
 * A consume store in Redis or Valkey. The verifier uses a consume store to remember which permits
 * were used, so that each is acted on at most once. Every operation is one run of a Lua script,
 * which makes it atomic. Start at {@link dev.boundpermit.redis.RedisConsumeStore}.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.redis;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
