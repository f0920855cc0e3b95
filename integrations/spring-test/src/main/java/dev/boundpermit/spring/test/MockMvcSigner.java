package dev.boundpermit.spring.test;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.test.web.servlet.request.RequestPostProcessor;

/** A class of its own, so that {@link TestPermits} loads where there is no servlet API. */
record MockMvcSigner(TestSigning signing) implements RequestPostProcessor {
  @Override
  public MockHttpServletRequest postProcessRequest(MockHttpServletRequest request) {
    // Spring Boot's first filter does this, and a mock then writes it into Content-Type, which an
    // upload's action holds.
    if (request.getCharacterEncoding() == null) {
      request.setCharacterEncoding("UTF-8");
    }
    Map<String, List<String>> headers = new LinkedHashMap<>();
    Collections.list(request.getHeaderNames())
        .forEach(name -> headers.put(name, Collections.list(request.getHeaders(name))));
    String host =
        Objects.toString(
            request.getHeader("Host"), request.getServerName() + ':' + request.getServerPort());
    String query = request.getQueryString() == null ? "" : '?' + request.getQueryString();
    signing
        .fields(
            requireNonNull(request.getMethod()),
            request.getScheme() + "://" + host,
            request.getRequestURI() + query,
            headers,
            Objects.requireNonNullElse(request.getContentAsByteArray(), new byte[0]))
        .forEach(request::addHeader);
    return request;
  }
}
