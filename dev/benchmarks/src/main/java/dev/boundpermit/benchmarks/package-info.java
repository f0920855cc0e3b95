/**
 * The benchmarks behind docs/performance.md. Each measures a part of the product beside a baseline
 * in the same run, and reports the ratio. They are never published.
 */
@NullMarked
package dev.boundpermit.benchmarks;

import org.jspecify.annotations.NullMarked;
