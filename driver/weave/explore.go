package weave

import (
	"github.com/heddle/heddle/driver/project"
	"github.com/heddle/heddle/rewrite"
	"github.com/heddle/heddle/rewrite/goroot"
	"github.com/heddle/heddle/rewrite/yields"
	"github.com/heddle/heddle/runtime/options"
	"github.com/heddle/heddle/runtime/plan"
)

// Explore is the weave that puts tests under heddle's scheduler.
const Explore = "explore"

func explorePasses(p Plan, _ *project.Project) ([]rewrite.Pass, error) {
	passes := []rewrite.Pass{goroot.Explore(), yields.Pass{}}
	if p.Has(Monitor) {
		passes = append(passes, goroot.Scheduled())
	}
	return passes, nil
}

func checkExplore(p Plan, list options.List) (err error) {
	if p.Has(Explore) {
		_, err = plan.ReadSettings(list)
	}
	return err
}
