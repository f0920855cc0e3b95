package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.ReserveResult;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MySqlStoreWithConnectorJTest extends MySqlStoreTests {
  @Override
  String url(MySqlServer server) {
    return server.url().replace("jdbc:mariadb:", "jdbc:mysql:")
        + "&characterEncoding=latin1&jdbcCompliantTruncation=false";
  }

  /** With auto-commit on, this driver may change hosts after any statement. */
  @Test
  void aDriverWithSeveralHostsKeepsATransactionOnOne() throws SQLException {
    MysqlDataSource source = new MysqlDataSource();
    source.setUrl(
        url(server).replaceFirst("//127.0.0.1(:\\d+)", "loadbalance://127.0.0.1$1,localhost$1")
            + "&loadBalanceAutoCommitStatementThreshold=1"
            + "&loadBalanceAutoCommitStatementRegex=INSERT.INTO.boundpermit_reservation.*");
    try (JdbcConsumeStore store = JdbcConsumeStore.mysql(source)) {

      // The driver draws the next host by lot.
      for (int granted = 1; granted <= 12; granted++) {
        assertThat(store.reserve(StoreLossFixture.issuedIn(0)))
            .isInstanceOf(ReserveResult.Granted.class);
        assertThat(server.sql("SELECT count(*) FROM boundpermit_reservation"))
            .isEqualTo(String.valueOf(granted));
      }
    }
  }
}
