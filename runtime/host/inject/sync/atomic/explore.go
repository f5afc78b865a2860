//go:build heddle_inject

package atomic

import "unsafe"

// The compiler turns the functions of this package into instructions. Woven code calls these instead.

//go:linkname explore runtime.heddleAtomic
//go:noescape
func explore(p unsafe.Pointer, size uintptr, stores bool)

func exploreLoad[T any](p *T) *T {
	explore(unsafe.Pointer(p), unsafe.Sizeof(*p), false)
	return p
}

func exploreStore[T any](p *T) *T {
	explore(unsafe.Pointer(p), unsafe.Sizeof(*p), true)
	return p
}

func (v *Value) explore(stores bool) { explore(unsafe.Pointer(v), 0, stores) }

func HeddleLoadInt32(p *int32) int32          { return LoadInt32(exploreLoad(p)) }
func HeddleStoreInt32(p *int32, v int32)      { StoreInt32(exploreStore(p), v) }
func HeddleSwapInt32(p *int32, v int32) int32 { return SwapInt32(exploreStore(p), v) }
func HeddleAddInt32(p *int32, v int32) int32  { return AddInt32(exploreStore(p), v) }
func HeddleAndInt32(p *int32, v int32) int32  { return AndInt32(exploreStore(p), v) }
func HeddleOrInt32(p *int32, v int32) int32   { return OrInt32(exploreStore(p), v) }
func HeddleCompareAndSwapInt32(p *int32, old, new int32) bool {
	return CompareAndSwapInt32(exploreStore(p), old, new)
}

func HeddleLoadInt64(p *int64) int64          { return LoadInt64(exploreLoad(p)) }
func HeddleStoreInt64(p *int64, v int64)      { StoreInt64(exploreStore(p), v) }
func HeddleSwapInt64(p *int64, v int64) int64 { return SwapInt64(exploreStore(p), v) }
func HeddleAddInt64(p *int64, v int64) int64  { return AddInt64(exploreStore(p), v) }
func HeddleAndInt64(p *int64, v int64) int64  { return AndInt64(exploreStore(p), v) }
func HeddleOrInt64(p *int64, v int64) int64   { return OrInt64(exploreStore(p), v) }
func HeddleCompareAndSwapInt64(p *int64, old, new int64) bool {
	return CompareAndSwapInt64(exploreStore(p), old, new)
}

func HeddleLoadUint32(p *uint32) uint32           { return LoadUint32(exploreLoad(p)) }
func HeddleStoreUint32(p *uint32, v uint32)       { StoreUint32(exploreStore(p), v) }
func HeddleSwapUint32(p *uint32, v uint32) uint32 { return SwapUint32(exploreStore(p), v) }
func HeddleAddUint32(p *uint32, v uint32) uint32  { return AddUint32(exploreStore(p), v) }
func HeddleAndUint32(p *uint32, v uint32) uint32  { return AndUint32(exploreStore(p), v) }
func HeddleOrUint32(p *uint32, v uint32) uint32   { return OrUint32(exploreStore(p), v) }
func HeddleCompareAndSwapUint32(p *uint32, old, new uint32) bool {
	return CompareAndSwapUint32(exploreStore(p), old, new)
}

func HeddleLoadUint64(p *uint64) uint64           { return LoadUint64(exploreLoad(p)) }
func HeddleStoreUint64(p *uint64, v uint64)       { StoreUint64(exploreStore(p), v) }
func HeddleSwapUint64(p *uint64, v uint64) uint64 { return SwapUint64(exploreStore(p), v) }
func HeddleAddUint64(p *uint64, v uint64) uint64  { return AddUint64(exploreStore(p), v) }
func HeddleAndUint64(p *uint64, v uint64) uint64  { return AndUint64(exploreStore(p), v) }
func HeddleOrUint64(p *uint64, v uint64) uint64   { return OrUint64(exploreStore(p), v) }
func HeddleCompareAndSwapUint64(p *uint64, old, new uint64) bool {
	return CompareAndSwapUint64(exploreStore(p), old, new)
}

func HeddleLoadUintptr(p *uintptr) uintptr            { return LoadUintptr(exploreLoad(p)) }
func HeddleStoreUintptr(p *uintptr, v uintptr)        { StoreUintptr(exploreStore(p), v) }
func HeddleSwapUintptr(p *uintptr, v uintptr) uintptr { return SwapUintptr(exploreStore(p), v) }
func HeddleAddUintptr(p *uintptr, v uintptr) uintptr  { return AddUintptr(exploreStore(p), v) }
func HeddleAndUintptr(p *uintptr, v uintptr) uintptr  { return AndUintptr(exploreStore(p), v) }
func HeddleOrUintptr(p *uintptr, v uintptr) uintptr   { return OrUintptr(exploreStore(p), v) }
func HeddleCompareAndSwapUintptr(p *uintptr, old, new uintptr) bool {
	return CompareAndSwapUintptr(exploreStore(p), old, new)
}

func HeddleLoadPointer(p *unsafe.Pointer) unsafe.Pointer     { return LoadPointer(exploreLoad(p)) }
func HeddleStorePointer(p *unsafe.Pointer, v unsafe.Pointer) { StorePointer(exploreStore(p), v) }
func HeddleSwapPointer(p *unsafe.Pointer, v unsafe.Pointer) unsafe.Pointer {
	return SwapPointer(exploreStore(p), v)
}
func HeddleCompareAndSwapPointer(p *unsafe.Pointer, old, new unsafe.Pointer) bool {
	return CompareAndSwapPointer(exploreStore(p), old, new)
}
