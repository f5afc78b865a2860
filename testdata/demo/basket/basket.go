// Package basket holds what customers have reserved.
package basket

import (
	"container/list"
	"time"
)

// A Basket is a list of reservations, oldest first.
type Basket struct{ reservations list.List }

// Reserve holds an item until a time.
func (b *Basket) Reserve(until time.Time) { b.reservations.PushBack(until) }

// Len returns the number of reservations.
func (b *Basket) Len() int { return b.reservations.Len() }

// Expire drops the reservations that have run out.
func (b *Basket) Expire(now time.Time) {
	for e := b.reservations.Front(); e != nil; e = e.Next() {
		if e.Value.(time.Time).Before(now) {
			b.reservations.Remove(e)
		}
	}
}
