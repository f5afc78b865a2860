package trace

// commit completes a record. This processor keeps stores in order, and an atomic one would cost as much as
// the rest of the record.
func (s *slot) commit(tag Tag) { s[0] = uint32(tag) }
