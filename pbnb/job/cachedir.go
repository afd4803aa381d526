package job

import (
	"os"
	"path/filepath"
)

// UsualCacheDir returns the folder in which notebooks and the command keep results, or "" to keep
// none. The environment variable PBNB_CACHE names it, or is "off". The default is pbnb in the
// user's cache folder.
func UsualCacheDir() string {
	switch folder := os.Getenv("PBNB_CACHE"); folder {
	case "off":
		return ""
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		return filepath.Join(base, "pbnb")
	default:
		return folder
	}
}
