package options

import "github.com/heddle/heddle/runtime/text"

// A Selection is what the options say about specs. Names match in any letter case, * matches any run of
// characters, "default" stands for the default set and "all" for every spec.
type Selection struct {
	chosen      bool
	specs, skip []string
	severities  []string
}

// Select returns the selection that the options make.
func Select(l List) Selection {
	specs, chosen := l.Lookup(Specs)
	s := Selection{chosen: chosen, specs: text.List(specs), skip: text.List(l.Get(SkipSpecs))}
	for _, value := range l.All(Severity) {
		s.severities = append(s.severities, text.List(value)...)
	}
	return s
}

// Narrows reports whether the options name any spec.
func (s Selection) Narrows() bool { return s.chosen || len(s.skip)+len(s.severities) > 0 }

// Check returns an error if the selection names something that is not among the specs.
func (s Selection) Check(names []string) error {
	if s.chosen && len(s.specs) == 0 {
		return Error(Specs + " is empty, so nothing would be checked")
	}
	patterns := append(append([]string(nil), s.specs...), s.skip...)
	for _, pair := range s.severities {
		pattern, level := splitSeverity(pair)
		if level != "error" && level != "warning" {
			return Error(Severity + ` "` + pair + `" must end in :error or :warning`)
		}
		patterns = append(patterns, pattern)
	}
	for _, pattern := range patterns {
		if err := CheckPattern(pattern, names); err != nil {
			return err
		}
	}
	return nil
}

// CheckPattern returns an error if a name or pattern matches none of the names.
func CheckPattern(pattern string, names []string) error {
	for _, name := range names {
		if Matches(pattern, name) || text.Lower(pattern) == "default" {
			return nil
		}
	}
	if text.HasSuffix(pattern, ".*") {
		var families []string
		for _, name := range names {
			family, _, _ := text.Cut(name, ".")
			families = append(families, family+".*")
		}
		names = families
	}
	return Error(text.Unknown("spec", pattern, names))
}

// Matches reports whether a name or pattern covers a spec.
func Matches(pattern, name string) bool {
	pattern = text.Lower(pattern)
	return pattern == "all" || text.Match(pattern, text.Lower(name))
}

// Includes reports whether a spec is to be checked. One that is not in the default set has to be named
// in full, or by "all".
func (s Selection) Includes(name string, inDefault bool) bool {
	for _, pattern := range s.skip {
		if Matches(pattern, name) {
			return false
		}
	}
	for _, pattern := range s.specs {
		if Matches(pattern, name) && (inDefault || !text.Contains(pattern, "*")) || inDefault && text.Lower(pattern) == "default" {
			return true
		}
	}
	return inDefault && !s.chosen
}

// Severity returns the severity that the user gave a spec, or "". A full name counts before a pattern.
func (s Selection) Severity(name string) string {
	var found string
	var exact bool
	for _, pair := range s.severities {
		pattern, level := splitSeverity(pair)
		if full := text.Lower(pattern) == text.Lower(name); full || !exact && Matches(pattern, name) {
			found, exact = level, full
		}
	}
	return found
}

func splitSeverity(pair string) (pattern, level string) {
	pattern, level, _ = text.Cut(pair, ":")
	return text.TrimSpace(pattern), text.Lower(text.TrimSpace(level))
}
