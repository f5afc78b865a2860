//go:build go1.26

package kit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// immutable reports whether it makes no difference that a value of the type is shared.
func immutable(t reflect.Type) bool {
	path := t.PkgPath()
	return path == "regexp" || path == "time" && t.Name() == "Location"
}

// opaque describes a struct of the standard library by what its methods can tell, where its fields would
// say more than that. It reports whether v is one.
func (p *printer) opaque(v reflect.Value) bool {
	t := v.Type()
	if path := t.PkgPath(); path == "" || strings.Contains(path, ".") && t != reflect.TypeFor[Fake]() {
		return false
	}
	switch x := v.Addr().Interface().(type) {
	case *Fake:
		p.put(x.label)
	case *time.Time:
		p.put(x.Format("2006-01-02T15:04:05.999999999Z07:00:00 "), x.Location().String())
	case *bytes.Buffer, *strings.Builder, *regexp.Regexp, *time.Location:
		if text := x.(fmt.Stringer).String(); text != "" {
			p.put(strconv.Quote(text))
		}
	case *os.File:
		p.put("file ", strconv.Quote(x.Name()))
	case *reflect.Value:
		if x.IsValid() && x.CanInterface() {
			p.dynamic(*x)
		}
	case *sync.Mutex, *sync.RWMutex:
		if x.(interface{ TryLock() bool }).TryLock() {
			x.(sync.Locker).Unlock()
		} else {
			p.put("locked")
		}
	case *sync.Map:
		plain := map[any]any{}
		for key, val := range x.Range {
			plain[key] = val
		}
		if len(plain) > 0 {
			p.entries(reflect.ValueOf(plain))
		}
	case *sync.Pool, *sync.Once, *sync.WaitGroup, *sync.Cond, *time.Timer, *time.Ticker:
	default:
		return p.opaqueByName(v)
	}
	return true
}

// opaqueByName is opaque for packages that not every program should have to link.
func (p *printer) opaqueByName(v reflect.Value) bool {
	field := func(name string) reflect.Value { return Unlock(v.FieldByName(name)) }
	switch TypeKey(v.Type()) {
	case "math/big.Int", "math/big.Rat", "math/big.Float", "net/netip.Addr":
		p.put(fmt.Sprint(v.Addr().Interface()))
	case "sync/atomic.Pointer":
		p.show(reflect.NewAt(v.Type().Field(0).Type.Elem(), unsafe.Pointer(field("v").UnsafeAddr())).Elem())
	case "bufio.Writer":
		p.put(strconv.Quote(string(field("buf").Bytes()[:field("n").Int()])), " buffered for ")
		p.show(field("wr"))
	case "bufio.Reader":
		p.put(strconv.Quote(string(field("buf").Bytes()[field("r").Int():field("w").Int()])), " buffered from ")
		p.show(field("rd"))
	case "runtime.Func", "runtime.Frames", "internal/poll.FD", "internal/abi.Type", "weak.Pointer", "math/rand.rngSource":
	default:
		return false
	}
	return true
}

// standIn describes what an interface holds if that is one of the kit's own values, a context or a type.
func (p *printer) standIn(v reflect.Value) bool {
	if v.Kind() == reflect.Struct && v.NumField() == 1 && v.Type().Field(0).Type == reflect.TypeFor[*Fake]() {
		p.put(Unlock(Unlock(v).Field(0)).Interface().(*Fake).label)
		return true
	}
	switch x := v.Interface().(type) {
	case interface{ HeddleText() string }:
		p.put(x.HeddleText())
	case reflect.Type:
		p.put("type ", x.String())
	case context.Context:
		if reflect.Indirect(v).Type().PkgPath() != "context" {
			return false
		}
		p.put("context(")
		if deadline, ok := x.Deadline(); ok {
			p.put("until ", deadline.UTC().Format(time.RFC3339Nano))
		}
		if err := x.Err(); err != nil {
			p.put("<", err.Error(), ">")
		}
		if c := reflect.Indirect(v); c.Type().Name() == "valueCtx" {
			for _, name := range []string{"key", "val", "Context"} {
				p.put(" ")
				p.show(Unlock(c.FieldByName(name)))
			}
		}
		p.put(")")
	default:
		return false
	}
	return true
}

// Scratch is the folder in which the call runs.
var Scratch string

var volatile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.go:\d+( \+0x[0-9a-f]+)?|goroutine \d+ \[|0x[0-9a-f]{6,12}\b`)
})

// Scrub takes addresses, source lines and the scratch folder's name out of a text.
func Scrub(text string) string {
	if Scratch != "" {
		text = strings.ReplaceAll(text, Scratch, "$SCRATCH")
	}
	if !strings.Contains(text, "0x") && !strings.Contains(text, ".go:") {
		return text
	}
	heap := uint64(uintptr(unsafe.Pointer(unsafe.StringData(strings.Clone(text[:2])))))
	code, data := uint64(reflect.ValueOf(strings.Clone).Pointer()), uint64(uintptr(unsafe.Pointer(&Scratch)))
	const block = 1<<20 - 1 // the two versions differ a little in size, and must agree on what is an address
	code, data = code&^block, data|block
	return volatile().ReplaceAllStringFunc(text, func(match string) string {
		switch match[0] {
		case '.':
			return ".go:LINE"
		case 'g':
			return "goroutine N ["
		}
		if n, _ := strconv.ParseUint(match, 0, 64); n-heap+1<<32 < 1<<33 && n > 1<<32 || code <= n && n < data+1<<20 {
			return "0xADDRESS"
		}
		return match
	})
}
