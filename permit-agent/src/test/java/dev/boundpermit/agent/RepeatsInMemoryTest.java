package dev.boundpermit.agent;

class RepeatsInMemoryTest extends RepeatsTest {
  @Override
  Agent.Builder settings() {
    return super.settings().journalInMemory();
  }
}
