package text

// Nearest returns the candidate that is the fewest edits from word, ignoring letter case, and the
// number of edits. Swapping two neighbouring letters is one edit.
func Nearest(word string, candidates []string) (nearest string, edits int) {
	edits = -1
	for _, c := range candidates {
		if d := distance(Lower(word), Lower(c)); edits < 0 || d < edits {
			nearest, edits = c, d
		}
	}
	return nearest, edits
}

// Unknown words the complaint about a name that is not among the known ones.
func Unknown(what, name string, known []string) string {
	message := "unknown " + what + ` "` + name + `"`
	if nearest, _ := Nearest(name, known); nearest != "" {
		message += `; did you mean "` + nearest + `"?`
	}
	return message
}

func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
