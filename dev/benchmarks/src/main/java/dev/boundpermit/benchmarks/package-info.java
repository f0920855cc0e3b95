/** JMH benchmarks. */
@NullMarked
package dev.boundpermit.benchmarks;

import org.jspecify.annotations.NullMarked;
