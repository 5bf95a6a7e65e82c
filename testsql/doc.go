// Package testsql checks that Tributary answers as PostgreSQL does. Each script in testdata runs under every
// topology, PostgreSQL itself among them. Package script describes their format.
//
//	go test ./testsql -run Scripts/mixed-clusters/copy    one script under one topology
//	go test ./testsql -rewrite                            take the expected results from PostgreSQL
package testsql
