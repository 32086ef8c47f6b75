// Delays in a user's module are ignored.
--no-timing
// A port of another width would be cut or padded in silence. Other files have waivers.
-Wwarn-WIDTH
-Werror-WIDTH
