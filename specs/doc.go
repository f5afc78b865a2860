// Package specs is the spec language, and the catalogue of specs that ships with heddle.
package specs
