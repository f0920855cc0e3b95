open module com.example.shop {
  requires dev.boundpermit.decider;
  requires dev.boundpermit.servlet;
  requires dev.boundpermit.spring;
  requires dev.boundpermit.spring.test;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires spring.test;
  requires spring.web;
}
