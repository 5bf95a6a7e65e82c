// Package names tests that names and values stay data: none leads out of a node's folder, or alters
// the SQL that reaches a store or the engine.
package names
