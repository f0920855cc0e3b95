/** The application that the benchmarks protect in two ways. */
@NullMarked
package dev.boundpermit.benchmarkapi;

import org.jspecify.annotations.NullMarked;
