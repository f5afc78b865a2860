package report

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is part I of N of a command's work, counted from 1. The zero Shard is all of the work.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads the value of --shard. An empty one means all of the work.
func ParseShard(s string) (Shard, error) {
	if s == "" {
		return Shard{}, nil
	}
	before, after, _ := strings.Cut(s, "/")
	index, errIndex := strconv.Atoi(strings.TrimSpace(before))
	count, errCount := strconv.Atoi(strings.TrimSpace(after))
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("--shard %s: want I/N with I from 1 to N, as in 2/3", s)
	}
	return Shard{index, count}, nil
}

// Has reports whether piece i of the work, counted from 0, belongs to the shard.
func (s Shard) Has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }
