package weave

import (
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/runtime/options"
)

// Monitor is the weave that checks specs.
const Monitor = "monitor"

func monitorPasses(Plan, *project.Project) ([]rewrite.Pass, error) { return nil, nil }

func monitorInputs(*project.Project) ([]string, error) { return nil, nil }

func checkMonitor(*project.Project, options.List) error { return nil }
