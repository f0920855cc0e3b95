package dev.boundpermit.server.body;

import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.internal.HttpConnection;

/**
 * Bounds and estimates the memory that a request's head takes. Jetty limits only its length, and a
 * head of tiny fields takes thirty times as much heap, even before it is finished.
 */
public final class RequestHeads {
  /** The default of Tomcat and of Apache's httpd. */
  private static final int MOST_FIELDS = 100;

  /** Roughly what Jetty keeps for an open request, beside its target and its fields. */
  private static final int REQUEST_BYTES = 4096;

  /** A field's object and its strings, beside their text. */
  private static final int FIELD_BYTES = 160;

  private RequestHeads() {}

  /** Returns roughly how many bytes of heap a request takes without its body. */
  public static long cost(Request request) {
    // Jetty keeps the path in up to three spellings.
    long bytes = REQUEST_BYTES + 3L * request.getHttpURI().asString().length();
    for (HttpField field : request.getHeaders()) {
      bytes += FIELD_BYTES + field.getName().length() + field.getValue().length();
    }
    return bytes;
  }

  /** Makes a connector that has not started answer 431 as soon as a request has too many fields. */
  public static void limitFields(ServerConnector connector) {
    connector.addConnectionFactory(
        new HttpConnectionFactory(
            connector.getConnectionFactory(HttpConnectionFactory.class).getHttpConfiguration()) {
          @Override
          public Connection newConnection(Connector owner, EndPoint endPoint) {
            return configure(new FieldCountingConnection(this, owner, endPoint), owner, endPoint);
          }
        });
  }

  private static final class FieldCountingConnection extends HttpConnection {
    FieldCountingConnection(HttpConnectionFactory factory, Connector connector, EndPoint endPoint) {
      super(factory.getHttpConfiguration(), connector, endPoint);
    }

    @Override
    protected RequestHandler newRequestHandler() {
      return new RequestHandler() {
        private int fields;

        @Override
        public void startRequest(String method, String target, HttpVersion version) {
          fields = 0;
          super.startRequest(method, target, version);
        }

        @Override
        public void parsedHeader(HttpField field) {
          count();
          super.parsedHeader(field);
        }

        @Override
        public void parsedTrailer(HttpField field) {
          count();
          super.parsedTrailer(field);
        }

        private void count() {
          if (++fields > MOST_FIELDS) {
            throw new HttpException.RuntimeException(
                HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431,
                "the request has more than " + MOST_FIELDS + " header fields");
          }
        }
      };
    }
  }
}
