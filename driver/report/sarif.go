package report

import (
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/heddle/heddle/runtime/record"
)

// The parts of SARIF 2.1.0 that heddle writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifRule struct {
		ID   string    `json:"id"`
		Help sarifText `json:"help,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID        string            `json:"ruleId"`
		RuleIndex     int               `json:"ruleIndex"`
		Level         record.Severity   `json:"level"`
		Message       sarifText         `json:"message"`
		Locations     []sarifLocation   `json:"locations,omitempty"`
		CodeFlows     []sarifCodeFlow   `json:"codeFlows,omitempty"`
		Fingerprints  map[string]string `json:"partialFingerprints,omitempty"`
		BaselineState string            `json:"baselineState,omitempty"`
		Count         int               `json:"occurrenceCount"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation,omitzero"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifCodeFlow struct {
		ThreadFlows []sarifThreadFlow `json:"threadFlows"`
	}
	sarifThreadFlow struct {
		Locations []sarifStep `json:"locations"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
	}
)

func writeSARIF(w io.Writer, r *Report) error {
	run := sarifRun{Invocations: []sarifInvocation{{r.Summary.Unchecked == 0}}, Results: []sarifResult{}}
	rules := []sarifRule{}
	for _, f := range r.Distinct() {
		result := r.sarifResult(&f)
		if result.RuleIndex = slices.IndexFunc(rules, func(known sarifRule) bool { return known.ID == result.RuleID }); result.RuleIndex < 0 {
			result.RuleIndex, rules = len(rules), append(rules, sarifRule{result.RuleID, sarifMessage(f.Advice)})
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "heddle", rules
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return encode(w, sarifLog{schema, "2.1.0", []sarifRun{run}})
}

func (r *Report) sarifResult(f *Finding) sarifResult {
	result := sarifResult{RuleID: rule(f), Level: f.Severity, Message: sarifMessage(strings.TrimSpace(f.Message + "\n" + f.Detail)), Count: max(f.Count, 1)}
	if f.File != "" {
		result.Locations = []sarifLocation{r.sarifLocation(record.Step{File: f.File, Line: f.Line})}
	}
	var flow sarifThreadFlow
	for _, step := range f.Trail {
		flow.Locations = append(flow.Locations, sarifStep{r.sarifLocation(step)})
	}
	if len(f.Trail) > 0 {
		result.CodeFlows = []sarifCodeFlow{{[]sarifThreadFlow{flow}}}
	}
	if f.Fingerprint != "" {
		result.Fingerprints = map[string]string{"heddle/v1": r.fingerprint(f)}
	}
	if f.Old() {
		result.BaselineState = "unchanged"
	} else if f.New != nil {
		result.BaselineState = "new"
	}
	return result
}

func (r *Report) sarifLocation(step record.Step) (l sarifLocation) {
	if step.File != "" {
		uri := url.URL{Path: r.inRepository(step.File)}
		if path.IsAbs(uri.Path) {
			uri.Scheme = "file"
		}
		l.Physical.Artifact.URI, l.Physical.Region.StartLine = uri.String(), step.Line
	}
	l.Message = sarifMessage(step.What)
	return l
}

// sarifMessage escapes the brackets in which SARIF writes links, and the braces of its placeholders.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}
