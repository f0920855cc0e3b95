/**
 * The Studio's own tables: its sessions, its drafts, and an index of the ledger. Nothing in them is
 * in force, and the index can always be built again.
 */
@NullMarked
package dev.boundpermit.server.studio.store;

import org.jspecify.annotations.NullMarked;
