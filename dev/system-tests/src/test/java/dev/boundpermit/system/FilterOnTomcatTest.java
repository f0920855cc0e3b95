package dev.boundpermit.system;

class FilterOnTomcatTest extends FilterContract {
  @Override
  Container container() {
    return Container.TOMCAT;
  }
}
