"""The page that explains one turn. Retention may have emptied or deleted any part of what it reads."""
