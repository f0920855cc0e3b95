package dev.boundpermit.system;

class FilterOnJettyTest extends FilterContract {
  @Override
  Container container() {
    return Container.JETTY;
  }

  /** This Jetty does not have {@code headerCacheCaseSensitive}, as the proxy does. */
  @Override
  protected boolean respellsCommonTypes() {
    return true;
  }
}
