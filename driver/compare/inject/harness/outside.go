//go:build go1.26

package harness

import (
	"reflect"
	"strconv"
	"sync"

	"github.com/heddle/heddle/driver/compare/inject/tape"
)

// outside holds a sum for each member of another package. The order of its uses does not matter.
var outside struct {
	sync.Mutex
	sums map[string]uint64
}

// Outside notes that the module's code calls or sets a member of another package, with some basic values.
func Outside(member string, values ...any) {
	if current == nil || !current.Begun {
		return
	}
	key := tape.Key(1)
	for _, value := range values { // a constant comes as text, and must equal a variable that holds it
		if v := reflect.ValueOf(value); v.Kind() == reflect.String {
			key = key.In(v.String())
		} else {
			variable := reflect.New(v.Type())
			variable.Elem().Set(v)
			key = key.In(current.Inspect(variable.Interface()))
		}
	}
	outside.Lock()
	defer outside.Unlock()
	if outside.sums == nil {
		outside.sums = map[string]uint64{}
	}
	outside.sums[member] += uint64(key)
}

// observeOutside moves the sums into a run's facts.
func observeOutside(facts map[string]string) {
	outside.Lock()
	defer outside.Unlock()
	for member, sum := range outside.sums {
		facts[tape.Outside+member] = strconv.FormatUint(sum, 16)
	}
	clear(outside.sums)
}
