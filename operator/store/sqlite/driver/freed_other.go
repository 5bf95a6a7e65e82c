//go:build !linux

package driver

func returnFreed() {}
