/**
 * JUnit tests for a consume store of your own. The verifier relies on its store to grant each
 * permit only once, and these tests check that and the rest of the contract. Extend one of the two
 * classes in your tests, and return your store from it. The built-in stores pass the same tests.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.testkit;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
