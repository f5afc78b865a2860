//go:build go1.26

// Package record writes down the arguments with which a package's own tests reach a function.
package record

import (
	"encoding/json"
	"os"
	"reflect"
	"sync"
)

// A Call is the texts and numbers in the arguments of one call. The file holds one on each line.
type Call struct {
	Function string
	Texts    [][]byte
	Numbers  []int64
}

var (
	mu     sync.Mutex
	seen   = map[string]bool{}
	counts = map[string]int{}
)

// Arguments appends a call to a file, unless it has many of that function's already.
func Arguments(file, function string, args ...any) {
	const most = 300
	mu.Lock()
	defer mu.Unlock()
	if counts[function] >= most {
		return
	}
	call := Call{Function: function}
	for _, arg := range args {
		call.add(reflect.ValueOf(arg), 0)
	}
	line, err := json.Marshal(call)
	if err != nil || seen[string(line)] {
		return
	}
	seen[string(line)] = true
	counts[function]++
	if f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.Write(append(line, '\n'))
		_ = f.Close()
	}
}

// add leaves maps alone, since another goroutine may be writing to one.
func (c *Call) add(v reflect.Value, depth int) {
	const deepest, most, longest = 4, 24, 1 << 13
	switch kind := v.Kind(); {
	case depth > deepest || len(c.Texts)+len(c.Numbers) >= most || kind == reflect.Invalid || depth > 0 && v.IsZero():
	case v.CanInt():
		c.Numbers = append(c.Numbers, v.Int())
	case v.CanUint():
		c.Numbers = append(c.Numbers, int64(v.Uint()))
	case kind == reflect.String && v.Len() <= longest:
		c.Texts = append(c.Texts, []byte(v.String()))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && v.Len() <= longest:
		c.Texts = append(c.Texts, v.Bytes())
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range min(v.Len(), most) {
			c.add(v.Index(i), depth+1)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			c.add(v.Field(i), depth+1)
		}
	case kind == reflect.Pointer || kind == reflect.Interface:
		c.add(v.Elem(), depth+1)
	}
}
