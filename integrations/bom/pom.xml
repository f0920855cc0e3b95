<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.boundpermit</groupId>
    <artifactId>boundpermit</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>permit-bom</artifactId>
  <packaging>pom</packaging>
  <name>permit-bom</name>
  <description>Keeps the boundpermit libraries at one version, and sets the version of nothing else.</description>

  <properties>
    <cyclonedx.skip>true</cyclonedx.skip>
  </properties>

  <!-- dev/stage-release publishes the libraries that are listed here. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-verifier</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-issuer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-decider</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-servlet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-jakarta-rest</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-spring-test</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-store-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-store-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-agent</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-spring-ai</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.boundpermit</groupId>
        <artifactId>permit-langchain4j</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- A project that imports a BOM also gets the versions that the BOM's parent manages. So the
           parent is removed in every build, and "mvn install" installs the same BOM as a release. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <id>published-pom</id>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
