package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitFilter;

/**
 * A bean that adds to the servlet filter, as with an exemption. It runs after the properties are
 * applied.
 */
@FunctionalInterface
public interface PermitFilterCustomizer {
  /** Changes the filter's settings. */
  void customize(PermitFilter.Builder filter);
}
