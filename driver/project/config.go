package project

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/text"
)

const configName = "config.toml"

// Config returns the options that heddle/config.toml sets. In a workspace the root's file counts, or
// else that of the module in which the search started.
func (p *Project) Config() (options.List, error) {
	files, err := p.Files(configName)
	if err != nil {
		return nil, err
	}
	for _, dir := range []string{p.Root, p.moduleDir} {
		for _, f := range files {
			if strings.EqualFold(f.Name, path.Join(p.Rel(dir), "heddle", configName)) {
				return parseConfig(f)
			}
		}
	}
	return nil, nil
}

// parseConfig maps each key to the run-time option of the same name.
func parseConfig(f File) (options.List, error) {
	var table map[string]any
	if err := toml.Unmarshal(f.Text, &table); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			return nil, fmt.Errorf("%s:%d:%d: %w", f.Name, line, column, err)
		}
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	var list options.List
	for _, written := range slices.Sorted(maps.Keys(table)) {
		key := strings.ReplaceAll(strings.ToLower(written), "_", "-")
		if key == options.Report {
			return nil, fmt.Errorf("%s: a report belongs to one run; name it with --report or in %s", f.Name, options.Env)
		} else if !slices.Contains(options.Public, key) {
			return nil, fmt.Errorf("%s: %s", f.Name, text.Unknown("key", written, options.Public))
		}
		list = list.With(key, strings.Join(flatten("", table[written]), ","))
	}
	return list, nil
}

// flatten turns a TOML value into the items of an option: an array into its elements, and a table into
// name:value pairs. A name with dots may be written with or without quotes.
func flatten(name string, value any) (items []string) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			items = append(items, flatten(name, element)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, flatten(strings.TrimPrefix(name+"."+key, "."), value[key])...)
		}
	default:
		items = []string{strings.TrimPrefix(fmt.Sprint(name, ":", value), ":")}
	}
	return items
}
