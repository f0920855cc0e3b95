/** The permit command. Its flags and output are the contract; these classes may change. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.cli;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
