// Package faults tests what needs nodes to be separate processes: crashes, freezes, restarts and real client programs.
package faults
