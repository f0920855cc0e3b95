/** The made-up company whose agents, people and history fill the Studio's demo. */
@NullMarked
package dev.boundpermit.cli.demo;

import org.jspecify.annotations.NullMarked;
