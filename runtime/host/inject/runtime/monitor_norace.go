//go:build heddle_inject && !race

package runtime

func heddleRaceSync(bool) {}
