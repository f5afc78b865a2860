//go:build heddle_inject

package runtime

import (
	"internal/abi"
	"unsafe"
)

// heddleReceiver returns the value on which a call of a method of x ends up. That is x unless the method is
// promoted, as Close is from the net.conn inside a net.TCPConn. Events on an interface are woven into the
// methods that are declared, so that is the object which they see.
//
//go:linkname heddleReceiver
func heddleReceiver(x any, method string) any {
	e := efaceOf(&x)
	for depth := 0; depth < 8 && e._type != nil && e.data != nil; depth++ {
		t, at := e._type, e.data
		if t.Kind() == abi.Pointer {
			if f := findfunc(heddleMethod(t, method)); f.valid() && f.funcID != abi.FuncIDWrapper {
				break
			}
			t = t.Elem()
		} else if t.IsDirectIface() {
			at = noescape(unsafe.Pointer(&e.data))
		}
		if f := findfunc(heddleMethod(t, method)); t.Kind() != abi.Struct || f.valid() && f.funcID != abi.FuncIDWrapper {
			break
		}
		inner, found := heddleEmbedded(t.StructType(), at, method)
		if !found {
			break
		}
		x = inner
	}
	return x
}

// heddleEmbedded returns the first embedded field of the struct at an address that has the method.
func heddleEmbedded(s *abi.StructType, at unsafe.Pointer, method string) (x any, found bool) {
	e := efaceOf(&x)
	for _, field := range s.Fields {
		t, p := field.Typ, add(at, field.Offset)
		switch {
		case !field.Embedded():
		case t.Kind() == abi.Interface:
			for _, m := range t.InterfaceType().Methods {
				if i := (*iface)(p); toRType(t).nameOff(m.Name).Name() == method && i.tab != nil {
					e._type, e.data = i.tab.Type, i.data
					return x, true
				}
			}
		case t.Kind() == abi.Pointer && heddleMethod(t, method) != 0:
			e._type, e.data = t, *(*unsafe.Pointer)(p)
			return x, true
		case t.PtrToThis != 0 && heddleMethod(toRType(t).typeOff(t.PtrToThis), method) != 0:
			e._type, e.data = toRType(t).typeOff(t.PtrToThis), p
			return x, true
		}
	}
	return nil, false
}
