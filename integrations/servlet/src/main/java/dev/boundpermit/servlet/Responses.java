package dev.boundpermit.servlet;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.http.GateResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Writes our responses to the container's. */
final class Responses {
  private Responses() {}

  static void send(GateResponse response, HttpServletResponse to) throws IOException {
    to.setStatus(response.status());
    setFields(response.headers(), to);
    sendBody(response, to);
  }

  static void sendBody(GateResponse response, HttpServletResponse to) throws IOException {
    to.setContentLengthLong(response.bodyLength());
    response.writeBodyTo(to.getOutputStream());
  }

  static void send(Response response, HttpServletResponse to) throws IOException {
    to.setStatus(response.status());
    setFields(response.headers(), to);
    to.setContentLength(response.bodyLength());
    to.getOutputStream().write(response.body());
  }

  static void setFields(Map<String, List<String>> fields, HttpServletResponse to) {
    fields.forEach(
        (name, lines) -> {
          lines.stream().limit(1).forEach(line -> to.setHeader(name, line));
          lines.stream().skip(1).forEach(line -> to.addHeader(name, line));
        });
  }
}
