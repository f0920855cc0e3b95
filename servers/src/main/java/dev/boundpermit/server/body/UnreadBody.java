package dev.boundpermit.server.body;

import java.time.Duration;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** Ends the connection of a request that is answered before its body has arrived. */
public final class UnreadBody {
  /** Time for a prompt sender to finish, since a reset could make it miss the answer. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private UnreadBody() {}

  /** Call it before the answer. Jetty would go on discarding for as long as bytes keep coming. */
  public static void closeAfter(Request request, Response response) {
    response.getHeaders().put(HttpFields.CONNECTION_CLOSE);
    EndPoint connection = request.getConnectionMetaData().getConnection().getEndPoint();
    var unused = request.getComponents().getScheduler().schedule(connection::close, LINGER);
  }
}
