package dev.boundpermit.cli.openapi;

import java.util.List;

/** An operation that the trust and the policies allow, within these bounds. */
record OpenOperation(Layout layout, List<Bound> bounds) {
  Operation operation() {
    return layout.operation();
  }
}
