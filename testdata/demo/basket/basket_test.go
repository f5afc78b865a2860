package basket

import (
	"testing"
	"time"
)

func TestExpire(t *testing.T) {
	var b Basket
	now := time.Now()
	b.Reserve(now.Add(-time.Minute))
	b.Reserve(now.Add(time.Minute))
	if b.Expire(now); b.Len() != 1 {
		t.Fatalf("%d reservations are left, want 1", b.Len())
	}
}
