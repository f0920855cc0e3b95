package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.decider.ActionRequest;

/** Reads a saved body of {@code POST /v1/decide}, as the service reads one that is sent. */
public final class DecideBody {
  public static final int MAX_BYTES = Capacity.MAX_BODY_BYTES;

  private DecideBody() {}

  public static ActionRequest parse(byte[] saved) {
    return RequestBodies.request(
        new Fields(StrictJson.object(ByteOrderMark.strip(saved), JsonLimits.DEFAULT)));
  }
}
