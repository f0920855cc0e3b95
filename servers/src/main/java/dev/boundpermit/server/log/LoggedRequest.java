package dev.boundpermit.server.log;

/** A request that has an entry in the request log. */
public interface LoggedRequest {
  RequestLogEntry log();
}
