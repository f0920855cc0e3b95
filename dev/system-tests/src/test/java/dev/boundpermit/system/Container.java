package dev.boundpermit.system;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServlet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.function.Consumer;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.eclipse.jetty.ee10.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * The real containers, on loopback, with HTTP/1.1 and HTTP/2, a read timeout of 3 s and an error
 * page.
 */
enum Container {
  TOMCAT {
    @Override
    Running start(int port, Path folder, Consumer<ServletContext> setUp) throws Exception {
      java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.SEVERE);
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir(Files.createTempDirectory(folder, "tomcat").toString());
      tomcat.setPort(port);
      tomcat.getConnector().setProperty("address", "127.0.0.1");
      tomcat.getConnector().setProperty("connectionTimeout", "3000");
      tomcat.getConnector().setProperty("acceptCount", "1024");
      tomcat.getConnector().addUpgradeProtocol(new Http2Protocol());
      Context context = tomcat.addContext("", null);
      // As Tomcat 11 has it.
      context.setSuspendWrappedResponseAfterForward(true);
      ErrorPage page = new ErrorPage();
      page.setLocation("/error");
      context.addErrorPage(page);
      context.addServletContainerInitializer((classes, servlets) -> setUp.accept(servlets), null);
      tomcat.start();
      return new Running(
          tomcat.getConnector().getLocalPort(),
          () -> {
            tomcat.stop();
            tomcat.destroy();
          });
    }
  },
  JETTY {
    @Override
    Running start(int port, Path folder, Consumer<ServletContext> setUp) throws Exception {
      Server server = new Server();
      HttpConfiguration http = new HttpConfiguration();
      // As lax as Jetty gets, so that it is the filter that stops odd paths.
      http.setUriCompliance(UriCompliance.UNSAFE);
      ServerConnector connector =
          new ServerConnector(
              server, new HttpConnectionFactory(http), new HTTP2CServerConnectionFactory(http));
      connector.setHost("127.0.0.1");
      connector.setPort(port);
      connector.setIdleTimeout(3000);
      connector.setAcceptQueueSize(1024);
      server.addConnector(connector);
      ServletContextHandler context = new ServletContextHandler();
      context.getServletHandler().setDecodeAmbiguousURIs(true);
      ErrorPageErrorHandler pages = new ErrorPageErrorHandler();
      pages.addErrorPage(ErrorPageErrorHandler.GLOBAL_ERROR_PAGE, "/error");
      context.setErrorHandler(pages);
      context.addServletContainerInitializer((classes, servlets) -> setUp.accept(servlets));
      server.setHandler(context);
      server.start();
      return new Running(connector.getLocalPort(), server::stop);
    }
  };

  record Running(int port, AutoCloseable stopper) {}

  abstract Running start(int port, Path folder, Consumer<ServletContext> setUp) throws Exception;

  static void install(ServletContext context, HttpServlet servlet, Filter... filters) {
    for (int i = 0; i < filters.length; i++) {
      var filter = context.addFilter("filter " + i, filters[i]);
      filter.setAsyncSupported(true);
      filter.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), true, "/*");
    }
    var registration = context.addServlet("application", servlet);
    registration.setAsyncSupported(true);
    registration.addMapping("/");
  }
}
