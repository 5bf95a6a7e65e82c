package engine

/*
#include <stdlib.h>

void tributary_call(void *, void *, void *);
void tributary_bind(void *);
void tributary_init(void *);
void tributary_scan(void *, void *);
void tributary_free_scan(void *);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/pgerr"
)

func registerCallbacks(conn duck.Connection) error {
	handle, anything := duck.CreateLogicalType(duck.TypeBigInt), duck.CreateLogicalType(duck.TypeAny)
	defer duck.DestroyLogicalType(&handle)
	defer duck.DestroyLogicalType(&anything)
	for _, result := range duckdb.Callbacks() {
		f, t := duck.CreateScalarFunction(), logicalType(result)
		duck.ScalarFunctionSetName(f, result.Callback())
		duck.ScalarFunctionAddParameter(f, handle)
		duck.ScalarFunctionSetVarargs(f, anything)
		duck.ScalarFunctionSetReturnType(f, t)
		duck.ScalarFunctionSetSpecialHandling(f)
		duck.ScalarFunctionSetFunction(f, C.tributary_call)
		state := duck.RegisterScalarFunction(conn, f)
		duck.DestroyLogicalType(&t)
		duck.DestroyScalarFunction(&f)
		if state == duck.StateError {
			return startError("it refused the function " + result.Callback())
		}
	}
	f := duck.CreateTableFunction()
	defer duck.DestroyTableFunction(&f)
	duck.TableFunctionSetName(f, duckdb.FeedFunction)
	duck.TableFunctionAddParameter(f, handle)
	duck.TableFunctionSupportsProjectionPushdown(f, true)
	duck.TableFunctionSetBind(f, C.tributary_bind)
	duck.TableFunctionSetInit(f, C.tributary_init)
	duck.TableFunctionSetFunction(f, C.tributary_scan)
	if duck.RegisterTableFunction(conn, f) == duck.StateError {
		return startError("it refused the function " + duckdb.FeedFunction)
	}
	return nil
}

// guarded runs a callback's work, which names its run as soon as it knows it, and
// reports a failure or a panic to DuckDB: neither may unwind into C.
func guarded(report func(string), work func(owner **run) error) {
	var owner *run
	err := func() (err error) {
		defer pgerr.Recover(&err)
		return work(&owner)
	}()
	switch {
	case err != nil && owner != nil:
		report(owner.envelope(err))
	case err != nil:
		report(err.Error())
	}
}

// box puts a number where DuckDB can keep a pointer to it.
func box(n int64) unsafe.Pointer {
	p := C.malloc(C.size_t(unsafe.Sizeof(n)))
	*(*int64)(p) = n
	return p
}

func unbox(p unsafe.Pointer) int64 { return *(*int64)(p) }

//export tributary_call
func tributary_call(info, input, output unsafe.Pointer) {
	guarded(func(text string) { duck.ScalarFunctionSetError(duck.FunctionInfo{Ptr: info}, text) }, func(owner **run) error {
		args := duck.DataChunk{Ptr: input}
		if duck.DataChunkGetSize(args) == 0 {
			return nil
		}
		r, position := runOf(unbox(duck.VectorGetData(duck.DataChunkGetVector(args, 0))))
		*owner = r
		return r.call(&r.sites[position], args, duck.Vector{Ptr: output})
	})
}

//export tributary_bind
func tributary_bind(p unsafe.Pointer) {
	info := duck.BindInfo{Ptr: p}
	guarded(func(text string) { duck.BindSetError(info, text) }, func(**run) error {
		parameter := duck.BindGetParameter(info, 0)
		defer duck.DestroyValue(&parameter)
		handle := duck.GetInt64(parameter)
		r, position := runOf(handle)
		r.describe(r.query.Feeds[position], info)
		duck.BindSetBindData(info, box(handle), C.free)
		return nil
	})
}

//export tributary_init
func tributary_init(p unsafe.Pointer) {
	info := duck.InitInfo{Ptr: p}
	guarded(func(text string) { duck.InitSetError(info, text) }, func(**run) error {
		r, position := runOf(unbox(duck.InitGetBindData(info)))
		duck.InitSetInitData(info, box(int64(cgo.NewHandle(r.newScan(r.query.Feeds[position], info)))), C.tributary_free_scan)
		return nil
	})
}

//export tributary_scan
func tributary_scan(p, output unsafe.Pointer) {
	info := duck.FunctionInfo{Ptr: p}
	guarded(func(text string) { duck.FunctionSetError(info, text) }, func(owner **run) error {
		s := cgo.Handle(unbox(duck.FunctionGetInitData(info))).Value().(*scan)
		*owner = s.run
		return s.fill(duck.DataChunk{Ptr: output})
	})
}

//export tributary_free_scan
func tributary_free_scan(p unsafe.Pointer) {
	guarded(func(string) {}, func(**run) error {
		handle := cgo.Handle(unbox(p))
		C.free(p)
		defer handle.Delete()
		handle.Value().(*scan).close()
		return nil
	})
}
