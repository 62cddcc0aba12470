-- Programs with one planted problem each. Usage: Sick NAME SIZE
module Main (main) where
import Control.Concurrent
import Control.Concurrent.Async
import Control.Concurrent.STM
import Control.Exception (evaluate, bracket_)
import Control.Monad
import Control.Parallel (par, pseq)
import Control.Parallel.Strategies (parMap, rseq)
import Data.IORef
import qualified Data.IntMap.Strict as M
import Data.List (foldl')
import GHC.Conc (labelThread)
import System.Environment (getArgs)

work :: Int -> Int -> Int
work n s = foldl' (\a i -> a + length (show i)) 0 [s .. s + n]
{-# NOINLINE work #-}

compute :: Int -> Int -> IO Int
compute n s = evaluate (work n s)

named :: String -> IO a -> IO a
named name action = myThreadId >>= (`labelThread` name) >> action

-- A mostly idle server that loads a table, and then keeps every request.
slowLeak :: Int -> IO ()
slowLeak size = do
  table <- evaluate (M.fromDistinctAscList [(k, k) | k <- [1 .. 50000 :: Int]])
  history <- newIORef []
  forM_ [1 .. size] $ \i -> do
    let request = concatMap show [i .. i + 500]
    _ <- evaluate (length request) >> compute 3000 i
    modifyIORef' history (request :)
    threadDelay 500
  readIORef history >>= print . (+ M.size table) . length

-- A lazy counter.
fastLeak :: Int -> IO ()
fastLeak size = do
  counter <- newIORef 0
  forM_ [1 .. size] (compute 2 >=> modifyIORef counter . (+))
  readIORef counter >>= print

-- Each request leaves a thread waiting for a reply that never comes.
threadLeak :: Int -> IO ()
threadLeak size = do
  never <- newEmptyMVar
  forM_ [1 .. size] $ \i -> forkIO (named "await-reply" (readMVar never)) >> compute 3000 i
  putMVar never ()

-- Workers that do all their work under one lock.
locked :: IO (IO Int -> IO Int) -> Int -> Int -> Int -> IO ()
locked newLock count cost size = do
  holding <- newLock
  tellers <- forM [1 .. count] $ \w -> asyncOn w . named ("teller-" ++ show w) $
    forM_ [1 .. size] (holding . compute cost)
  mapM_ wait tellers

mvarLock, stmLock :: IO (IO Int -> IO Int)
mvarLock = (\v -> withMVar v . const) <$> newMVar ()
stmLock = (\v -> bracket_ (atomically (takeTMVar v)) (atomically (putTMVar v ()))) <$> newTMVarIO ()

-- Every worker needs one lazy value before it can start.
blackHole :: Int -> IO ()
blackHole size = forM_ [1 .. 5] $ \r -> do
  shared <- newIORef (work size r)
  forConcurrently_ [1 .. 4 :: Int] $ \_ -> named "reader" (readIORef shared >>= compute 1000)

-- Rounds of workers, in which one has most of the work.
skewed :: Int -> IO ()
skewed size = forM_ [1 .. 4] $ \r ->
  mapM (\(w, n) -> asyncOn w (compute n r)) [(0, size), (1, size `div` 20)] >>= mapM_ wait

-- Equal workers, all tied to one capability.
crowded :: Int -> IO ()
crowded size = mapM (asyncOn 0 . compute size) [1 .. 4] >>= mapM_ wait

fib :: Int -> Int
fib n | n < 2 = n
      | otherwise = a `par` b `pseq` a + b
  where a = fib (n - 1)
        b = fib (n - 2)

main :: IO ()
main = do
  [name, size] <- getArgs
  ($ read size) $ case name of
    "slow-leak" -> slowLeak
    "fast-leak" -> fastLeak
    "thread-leak" -> threadLeak
    "lock-pair" -> locked mvarLock 2 20000
    "lock-three" -> locked mvarLock 3 20000
    "lock-convoy" -> locked mvarLock 16 20
    "lock-stm" -> locked stmLock 6 20000
    "black-hole" -> blackHole
    "skewed" -> skewed
    "crowded" -> crowded
    "one-big-spark" -> \n -> print (sum (parMap rseq (`work` 0) [n `div` 50, n, n `div` 40]))
    _ -> print . fib
