package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/heddle/heddle/driver/git"
	"github.com/heddle/heddle/driver/report"
)

// Revisions compares two revisions, given as git diff takes them: none, OLD, OLD NEW, OLD..NEW or OLD...NEW.
func Revisions(ctx context.Context, o Options, words []string) (*Outcome, error) {
	return inRepository(ctx, o, func(r *repository) error {
		revisions, err := r.resolve(ctx, words)
		if err != nil {
			return err
		}
		return r.compare(ctx, revisions, "", o.Shard)
	})
}

// Each compares each commit of a range A..B with its parent.
func Each(ctx context.Context, o Options, span string) (*Outcome, error) {
	return inRepository(ctx, o, func(r *repository) error {
		from, to, ok := strings.Cut(span, "..")
		if !ok || strings.HasPrefix(to, ".") {
			return fmt.Errorf("--each %s: want a range of commits, as in main..HEAD", span)
		}
		commits, err := r.Commits(ctx, cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD"))
		if err == nil && len(commits) == 0 {
			return fmt.Errorf("--each %s: the range has no commit with one parent", span)
		}
		for i, c := range commits {
			if !o.Shard.Has(i) {
				continue
			}
			r.progress.within(fmt.Sprintf("commit %d of %d: ", i+1, len(commits)))
			label := c.ID[:10] + " " + c.Subject
			if err := r.compare(ctx, [2]string{c.Parent, c.ID}, label, report.Shard{}); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil { // one commit that does not build says nothing of the next
				r.outcome.Verdicts = append(r.outcome.Verdicts, Verdict{Commit: label, Function: "(all)", Result: NonConclusive, Reason: err.Error(), Trouble: true})
			}
		}
		return err
	})
}

func (r *repository) resolve(ctx context.Context, words []string) (revisions [2]string, err error) {
	if len(words) > 2 {
		return revisions, errors.New("compare takes at most two revisions; packages follow --, as in: heddle compare main -- ./parser")
	}
	revisions[0] = "HEAD"
	copy(revisions[:], words)
	if from, to, ok := strings.Cut(revisions[0], "..."); ok && len(words) == 1 && !strings.HasSuffix(from, "/") {
		if revisions[0], err = r.MergeBase(ctx, cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")); err != nil {
			return revisions, err
		}
		revisions[1] = to // without one, the working tree
	} else if from, to, ok := strings.Cut(revisions[0], ".."); ok && len(words) == 1 && !strings.HasSuffix(from, "/") {
		revisions = [2]string{cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")}
	}
	for i, name := range revisions {
		if name == git.WorkingTree {
			continue
		}
		if revisions[i], err = r.Resolve(ctx, name); err != nil {
			return revisions, err
		}
	}
	return revisions, nil
}
