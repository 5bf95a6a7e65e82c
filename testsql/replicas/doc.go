// Package replicas tests clusters of several operators, inside the test's process.
package replicas
