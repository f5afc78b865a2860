//go:build !amd64

package trace

// commit completes a record.
func (s *slot) commit(tag Tag) { s.tag().Store(int32(tag)) }
